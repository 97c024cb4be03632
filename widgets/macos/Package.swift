// swift-tools-version:5.9
// Runs the model's tests anywhere that Swift does. The app itself is built from project.yml.
import PackageDescription

let package = Package(
    name: "BurgeeModel",
    platforms: [.macOS(.v14)],
    targets: [
        .target(name: "BurgeeModel", path: "Model"),
        .testTarget(name: "BurgeeModelTests", dependencies: ["BurgeeModel"], path: "Tests"),
    ]
)
