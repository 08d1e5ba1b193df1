echo loaded {{ ds }}
