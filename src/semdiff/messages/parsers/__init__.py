"""One parser module for each log format.

A parser takes a message with normalized keys. It returns the message's turns, or None if the
message has another format. `semdiff.messages.reader` lists the parsers in order of precedence.
"""
