def answer(given, system=None):
    if isinstance(given, str):
        return {"output": "No, returns are accepted within 60 days.", "finish_reason": "stop"}
    return {"output": "", "tool_calls": [{"name": "find_order", "args": {"id": 7}}]}
