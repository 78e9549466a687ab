format: jb-book
root: book/preface
