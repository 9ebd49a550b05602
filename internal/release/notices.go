package release

import _ "embed" // for Notices

// NoticesName is the name under which users get Notices.
const NoticesName = "NOTICES.txt"

// Notices holds the licences and notices of all that the programs link, on any
// platform. `make notices` writes it.
//
//go:embed NOTICES.txt
var Notices string
