"""Finished bytes to the output folder and to mailboxes. Renders nothing and reads no clock."""
