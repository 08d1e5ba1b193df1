OWNER = "x"
