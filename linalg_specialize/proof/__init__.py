"""Evaluates steps, and proves that some can stand for others."""
