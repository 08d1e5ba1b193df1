from datetime import date

TODAY = date.today().isoformat()
