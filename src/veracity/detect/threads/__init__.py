"""What replies, their tree and their authors say about a post."""
