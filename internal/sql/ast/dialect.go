package ast

// Dialect names a flavour of SQL. Package dialect says what each name means.
type Dialect string
