from config.base import *

DEBUG = True
