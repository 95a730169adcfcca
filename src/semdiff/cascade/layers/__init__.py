"""The five built-in layers. Each passes a text pair, fails it or abstains."""
