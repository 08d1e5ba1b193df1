BUCKET = "staging-bucket"
