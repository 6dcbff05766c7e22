"""The page of `sugar label`.

The server's process only shows rows and saves answers, so that it never waits. Two other processes
read the same table and the same file of answers: the `Learner` guesses and chooses rows, and the
`Assessor` estimates the figures and prepares the downloads. `static` is the page itself.
"""
