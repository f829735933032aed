"""nbgrader reads this file when it is run from this folder."""

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "diagwidgets"

# The folder comes with release/ already made. Without this, generate_assignment would skip it,
# and leave the gradebook empty.
c.GenerateAssignment.force = True

# Each answer cell already holds its blanks, so the usual `raise NotImplementedError()` would
# only be one more thing to delete.
c.ClearSolutions.code_stub = {"python": "# Replace each ... above with your answer."}

# Seconds for one cell. The default of 30 can fail a right answer on a busy machine.
c.Execute.timeout = 180
