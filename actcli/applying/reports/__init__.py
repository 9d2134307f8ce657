"""Inputs and their results, as tables for people."""
