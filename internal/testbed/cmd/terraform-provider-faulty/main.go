// Command terraform-provider-faulty serves the provider in which each rule is
// broken once.
package main

import "terraform.local/asplanned/internal/testbed/faulty"

func main() { faulty.Serve(false) }
