"""The library's work: functions from data and typed settings to data and findings.

A function that works within a budget takes a `Runtime`, and one that has findings a `Report`.
"""
