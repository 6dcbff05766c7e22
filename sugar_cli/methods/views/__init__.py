"""sugar-views: the method for free text and pictures, which have several views.

The views are a pretrained embedding, the terms of the text, and both averaged over a row's
neighbours (`geometry`). A `teacher` on those, and on the classes' `names`, guesses the class of
every row. The model is a `student` of the guesses, `pooled` with a committee that reads the
table's other columns. Model files hold the student, and must predict as they did.
"""
