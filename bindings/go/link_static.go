//go:build relgraph_static

package relgraph

// #cgo pkg-config: relgraph-static
import "C"
