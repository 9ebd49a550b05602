package tools

// Actionlint checks the GitHub Actions workflow in the checker's guide.
var Actionlint = pin("actionlint", "1.7.12", "actionlint", "test")
