// The ServiceManagement declarations that the host app uses; see SwiftUI.swift.
public class SMAppService {
    public class var mainApp: SMAppService { fatalError() }
    public func register() throws {}
}
