"""Every option, declared once. Flags, configuration keys, help and the reference derive from it."""
