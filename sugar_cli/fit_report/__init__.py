"""Private. The HTML page of `sugar fit --report`, about one model of a user's table.

It may import `estimators` and the packages below that. It shares the style sheet of `report`.
"""
