from bot import ask_about_shipping, ask_for_refund


def test_refund(semantic_golden):
    policy = {"$.why": "equivalent", "$.ticket": "present", "$.greeting": "free"}
    semantic_golden(ask_for_refund(), policy=policy)


def test_shipping(semantic_golden):
    semantic_golden(ask_about_shipping())
