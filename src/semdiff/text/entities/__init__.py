"""Extracts entities (numbers, amounts, dates and literals) with normalized values."""
