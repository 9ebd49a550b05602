// Command terraform-provider-mock serves the faults that mends cure or must refuse.
package main

import "terraform.local/asplanned/internal/testbed/faulty/mock"

func main() { mock.Serve() }
