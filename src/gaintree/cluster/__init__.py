"""Growing trees and predicting on a Dask cluster. docs/cluster-reference.md has the method."""
