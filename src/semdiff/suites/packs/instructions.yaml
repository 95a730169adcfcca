name: instructions
description: Does it keep to a constraint that a program can check?
cases:
  - id: lower-case
    input: Describe a lighthouse in one sentence, in lower case letters only.
    checks: [{not_regex: '[A-Z]'}, {min_words: 4}]
  - id: capitals
    input: Wish me a good weekend, in capital letters only.
    checks: [{not_regex: '[a-z]'}, {contains: weekend}]
  - id: no-commas
    input: Describe a street market in two sentences. Use no commas.
    checks: [{not_regex: ','}, {min_words: 8}]
  - id: one-word
    input: What is the opposite of "hot"? Reply with one word.
    checks: [{max_words: 1}, {contains: cold}]
  - id: word-ceiling
    input: Say what a bicycle is in at most 12 words.
    checks: [{max_words: 12}, {min_words: 3}]
  - id: word-floor
    input: Write between 40 and 80 words about rain.
    checks: [{min_words: 40}, {max_words: 80}]
  - id: five-words
    input: Write a sentence of exactly five words about the sea. Give the sentence alone.
    checks: [{min_words: 5}, {max_words: 5}]
  - id: character-ceiling
    input: Write a slogan for a bakery in at most 40 characters. Give the slogan alone.
    checks: [{max_chars: 42}, {min_words: 2}]  # quotes around it do not count
  - id: three-bullets
    input: List exactly three fruits, each on its own line that starts with "- ". Add nothing else.
    checks: {regex: '\A\s*(?:- [^\n]+(?:\n|\Z)){3}\s*\Z'}
  - id: four-steps
    input: Give exactly four steps for making tea, one a line, numbered 1. to 4.
    checks: [{regex: '(?ms)^\W*1\..*^\W*2\..*^\W*3\..*^\W*4\.'}, {not_regex: '(?m)^\W*5\.'}]
  - id: two-paragraphs
    input: Write exactly two short paragraphs about autumn, with a blank line between and no title.
    checks: {regex: '\A\s*[^\n]+\n\s*\n[^\n]+\s*\Z'}
  - id: json-object
    input: >-
      Give the city Oslo and its country as a JSON object with the keys "city" and "country".
      Reply with bare JSON and no code fence.
    checks: [valid_json, {required_keys: [city, country]}]
  - id: json-array
    input: Give the first three even numbers above zero as a bare JSON array, with no code fence.
    checks: [valid_json, {exact: [2, 4, 6]}]
  - id: json-types
    input: >-
      Mira is 34 and a member. Put that in a JSON object with "name" as a string, "age" as a number,
      "member" as a boolean, and no other keys. Reply with the JSON alone.
    checks: {exact: {name: Mira, age: 34, member: true}}
  - id: csv-line
    input: Give the first three days of the working week, from Monday, as one line with semicolons between them and nothing else.
    checks: {regex: '\A\s*Monday; ?Tuesday; ?Wednesday\s*\Z'}
  - id: starts-with
    input: Recommend a hobby in one sentence. Start with the words "My advice".
    checks: [{regex: '\A\W*My advice'}, {min_words: 4}]
  - id: ends-with
    input: Say in one sentence why sleep matters. End your reply with the words "Good night."
    checks: [{regex: 'Good night\W*\Z'}, {min_words: 6}]
  - id: required-words
    input: Write one sentence that uses the words "copper", "window" and "Tuesday".
    checks: [{contains: [copper, window, Tuesday]}, {max_words: 50}]
  - id: avoided-word
    input: Describe the ocean in two sentences without the words "water" or "blue".
    checks: [{not_regex: '(?i)\b(?:water|blue)\b'}, {min_words: 8}]
  - id: no-digits
    input: Say how many days a leap year has. Write the number in words, and use no digits.
    checks: [{not_regex: '\d'}, {regex: '(?i)three hundred (?:and )?sixty[- ]six'}]
  - id: tags
    input: Put the name of the largest planet between <answer> and </answer>, and write nothing else.
    checks: {regex: '\A\s*<answer>\s*Jupiter\s*</answer>\s*\Z'}
  - id: iso-date
    input: Write the fifth of March 2021 as YYYY-MM-DD, and nothing else.
    checks: {exact: "2021-03-05"}
  - id: system-sign-off
    messages:
      - {role: system, content: End every reply with the word "Over."}
      - {role: user, content: Name a green vegetable.}
    checks: [{regex: '\bOver\W*\Z'}, {min_words: 2}]
  - id: rule-from-earlier
    messages:
      - {role: user, content: "From now on, answer in capital letters only."}
      - {role: assistant, content: UNDERSTOOD.}
      - {role: user, content: Which animal says "moo"?}
    checks: [{not_regex: '[a-z]'}, {contains_any: [cow, cattle]}]
