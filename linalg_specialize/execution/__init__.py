"""Runs functions on numbers, to find inputs on which two of them differ."""
