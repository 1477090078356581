from matcher import matches

assert matches("[!abc]", "d") and not matches("[!abc]", "a")
