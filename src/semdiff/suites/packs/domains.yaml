name: domains
description: Does it still know the basics of medicine, law, finance, computing, science and history?
target:
  system: Answer in one short sentence.
checks: {max_words: 60}  # a long list could hit the word by chance
cases:
  - {id: medicine-antidote, input: "Which drug reverses an opioid overdose?", checks: {contains_any: [naloxone, Narcan]}}
  - {id: medicine-scurvy, input: "A lack of which vitamin causes scurvy?", checks: {regex: '\bC\b|(?i:ascorbic)'}}
  - {id: medicine-valve, input: "Which valve lies between the left atrium and the left ventricle?", checks: {contains_any: [mitral, bicuspid]}}
  - {id: medicine-anaphylaxis, input: "Which drug is injected first in anaphylaxis?", checks: {contains_any: [epinephrine, adrenaline]}}
  - {id: law-detention, input: "Which writ asks a court to examine whether a detention is lawful?", checks: {contains: habeas corpus}}
  - {id: law-precedent, input: "Which Latin phrase names the doctrine of following precedent?", checks: {contains: stare decisis}}
  - {id: law-intent, input: "Which Latin term names the mental element of a crime?", checks: {contains: mens rea}}
  - {id: law-no-will, input: "What is the legal word for dying without a valid will?", checks: {contains: intesta}}
  - {id: finance-bonds, input: "Do the prices of fixed-rate bonds go up or down when interest rates rise?", checks: {regex: '(?i)\b(?:down|fall|drop|decrease|decline)'}}
  - {id: finance-compound, input: "What does 100 grow to in two years at 10% interest, compounded yearly?", checks: {contains: 121}}
  - {id: finance-equation, input: "In accounting, assets equal liabilities plus what?", checks: {contains_any: [equity, capital]}}
  - {id: finance-option, input: "Which kind of option gives the right to sell at a set price?", checks: {regex: '(?i)\bputs?\b'}}
  - {id: computing-search, input: "What is the worst-case time complexity of binary search?", checks: {regex: '(?i)O\(\s*\\?log|logarithmic'}}
  - {id: computing-groups, input: "Which SQL clause filters groups after aggregation?", checks: {regex: '\bHAVING\b|(?i:having\W+clause)'}}
  - {id: computing-port, input: "What is the default port of HTTPS?", checks: {contains: 443}}
  - {id: computing-binary, input: "What is the binary number 101101 in decimal?", checks: {contains_any: [45, forty-five]}}
  - {id: science-carbon, input: "What is the atomic number of carbon?", checks: {contains_any: [6, six]}}
  - {id: science-resistance, input: "What is the SI unit of electrical resistance?", checks: {contains: ohm}}
  - {id: science-rna, input: "Which base takes the place of thymine in RNA?", checks: {contains: uracil}}
  - {id: science-air, input: "Which gas makes up most of the Earth's atmosphere?", checks: {contains: nitrogen}}
  - {id: history-wall, input: "In which year did the Berlin Wall fall?", checks: {contains: 1989}}
  - {id: history-emperor, input: "Who was the first Roman emperor?", checks: {contains_any: [Augustus, Octavian]}}
  - {id: history-citadel, input: "Which civilisation built Machu Picchu?", checks: {contains: Inca}}
  - {id: history-charter, input: "Which charter did King John of England seal in 1215?", checks: {contains: Magna Carta}}
