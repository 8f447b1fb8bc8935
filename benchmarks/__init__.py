"""Measurements behind the figures in docs/. Run each from the checkout: python -m benchmarks.NAME"""
