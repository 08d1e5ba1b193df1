from sums import pd

print "rows", pd
