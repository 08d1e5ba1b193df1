from plans import make

make("parking")
