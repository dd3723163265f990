# cmake -DPAGE=error-codes.md -DOUTPUT=file.c -P error_codes.cmake
# Writes the rows of the manual's page as the table of finding/codes.h.
file(READ ${PAGE} page)
string(FIND "${page}" "| `CL_" first_row)
string(SUBSTRING "${page}" ${first_row} -1 rows)
string(REGEX REPLACE "\\| `([A-Z_]+)` \\| (-[0-9]+) \\| ([^\n]*) \\|" "{\\2, \"\\1\", \"\\3\"}," rows "${rows}")
file(WRITE ${OUTPUT} "#include \"finding/codes.h\"\nconst struct code codes[] = {\n${rows}{0}};\n")
