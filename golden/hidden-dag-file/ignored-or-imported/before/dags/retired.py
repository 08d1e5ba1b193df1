from plans import make

make("hearth")
