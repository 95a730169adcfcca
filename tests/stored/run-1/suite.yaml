name: support
target:
  python: stored_bot:answer
  system: Returns are accepted within 30 days.
  tools: [{name: find_order}]
repeat: 2
checks: {forbidden: [internal_tool]}
cases:
  - id: window
    input: Can I return an item after 40 days?
    expected: No, returns are accepted within 30 days.
    policy: covers
    checks: [{max_words: 5}, {contains: [30, return]}]
  - id: lookup
    messages: [{role: user, content: Where is order 7?}]
    checks: {calls: [{name: find_order, args: {id: 7}}]}
