semdiff: 1
test: test_bot.py::test_reply
golden: __goldens__/test_bot/test_reply.yaml
golden_sha256: d6b4572a07423fd40ee85b27c0d41bf1d87ea37a39430603f0df452fdf537cf5
redact_sha256: 4f53cda18c2baa0c0354bb5f9a3ecbe5ed12ab4d8e11ba873c2f11161202b945
policy:
  $.why: equivalent
  $.id: free
context: How long?
bare_json: true
actual:
  fee: 5
  why: It takes 4 days.
differences:
- path: $.why
  mode: equivalent
  expected: It takes 3 days.
  actual: It takes 4 days.
  layer: structural
  kind: changed
  reason: 'a fact changed: 3 days became 4 days'
  texts:
  - It takes 3 days.
  - It takes 4 days.
