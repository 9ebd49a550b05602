// Package oracle holds awsconn to hashicorp/aws-sdk-go-base, the library with which
// hashicorp/aws signs in. Over generated mixes of arguments, variables and shared
// files, both must send the same requests: as the same principal, in the same
// region, to the same endpoint.
//
// It is a module of its own, so that the library stays out of the programs' go.mod.
// It holds only tests.
package oracle
