"""Growing trees and predicting on a Dask cluster. docs/cluster.md has the method."""
