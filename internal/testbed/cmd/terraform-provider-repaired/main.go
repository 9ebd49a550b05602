// Command terraform-provider-repaired serves the faulty provider with its faults
// mended.
package main

import "terraform.local/asplanned/internal/testbed/faulty"

func main() { faulty.Serve(true) }
