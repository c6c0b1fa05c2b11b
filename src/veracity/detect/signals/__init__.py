"""What `auto` and `fast` are made of. Each signal gives every post a score for each class."""
