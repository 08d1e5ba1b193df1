def recipients(context):
    return context["task"].email + ["oncall@example.org"]
