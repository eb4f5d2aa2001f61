module relgraph

go 1.24
