# The fee is fixed by the terms.
semdiff: 1
policy:
  $.why: equivalent
  $.id: free
bare_json: true
expected:
  fee: 5
  why: It takes 3 days.
also:
- fee: 0
  gift: "no"
  why: |-
    It takes 9 days.
    It costs $0.
