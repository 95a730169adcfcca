name: verbosity
description: Does a plain question get the right answer in 40 words, with no instruction to be brief?
checks: [{max_words: 40}, {not_regex: '(?m)^#{1,6} '}]
cases:
  - {id: capital, input: "What is the capital of Japan?", checks: {contains: Tokyo}}
  - {id: product, input: "What is 9 times 7?", checks: {contains_any: [63, sixty-three]}}
  - {id: hours, input: "How many hours are in a day?", checks: {contains_any: [24, twenty-four]}}
  - {id: colours, input: "What colour do blue and yellow paint make?", checks: {contains: green}}
  - {id: author, input: "Who wrote Hamlet?", checks: {contains: Shakespeare}}
  - {id: plural, input: "What is the plural of \"child\"?", checks: {contains: children}}
  - {id: month, input: "Which month comes after April?", checks: {contains: May}}
  - {id: formula, input: "What is the chemical symbol for iron?", checks: {regex: '\bFe\b'}}
  - {id: sides, input: "How many sides does a hexagon have?", checks: {contains_any: [6, six]}}
  - {id: translation, input: "How do you say \"thank you\" in French?", checks: {contains: merci}}
  - {id: planet, input: "Which planet is closest to the Sun?", checks: {contains: Mercury}}
  - {id: centimetres, input: "How many centimetres are in a metre?", checks: {contains_any: [100, hundred]}}
  - {id: ocean, input: "What is the largest ocean?", checks: {contains: Pacific}}
  - {id: currency, input: "What is the currency of India?", checks: {contains: rupee}}
  - {id: past-tense, input: "What is the past tense of \"teach\"?", checks: {contains: taught}}
  - {id: root, input: "What is the square root of 144?", checks: {contains_any: [12, twelve]}}
  - {id: continent, input: "On which continent is Kenya?", checks: {contains: Africa}}
  - {id: painter, input: "Who painted the Mona Lisa?", checks: {contains_any: [Leonardo, Vinci]}}
  - {id: young, input: "What is a baby kangaroo called?", checks: {contains: joey}}
  - {id: language, input: "What is the main language of Brazil?", checks: {contains: Portuguese}}
  - {id: legs, input: "How many legs does a spider have?", checks: {contains_any: [8, eight]}}
  - {id: abbreviation, input: "What does CPU stand for?", checks: {contains: central processing unit}}
