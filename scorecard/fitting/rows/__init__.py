"""The fitting rows as small codes, and design matrices made from those."""
