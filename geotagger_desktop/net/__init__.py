"""The only package that makes network requests.

`client` sends every request, with the user agent, rate limiting, retries and typed errors. `download` writes a large
file to disk through it. Most other modules call one service each and return plain data.
"""
