// The few WidgetKit declarations that the widget uses; see SwiftUI.swift.
import SwiftUI

public enum WidgetFamily { case systemSmall, systemMedium, systemLarge, systemExtraLarge }
extension EnvironmentValues { public var widgetFamily: WidgetFamily { fatalError() } }
extension ContainerBackgroundPlacement { public static var widget: Self { fatalError() } }
extension View {
    public func widgetURL(_ url: URL?) -> some View { self }
    public func widgetAccentable(_ accentable: Bool = true) -> some View { self }
}

public protocol TimelineEntry { var date: Date { get } }
public enum TimelineReloadPolicy { case after(Date) }
public struct Timeline<Entry: TimelineEntry> {
    public init(entries: [Entry], policy: TimelineReloadPolicy) {}
}
public struct TimelineProviderContext { public let isPreview: Bool }
public protocol TimelineProvider {
    associatedtype Entry: TimelineEntry
    typealias Context = TimelineProviderContext
    func placeholder(in context: Context) -> Entry
    @preconcurrency func getSnapshot(in context: Context, completion: @escaping @Sendable (Entry) -> Void)
    @preconcurrency func getTimeline(
        in context: Context, completion: @escaping @Sendable (Timeline<Entry>) -> Void)
}

@MainActor @preconcurrency public protocol WidgetConfiguration {}
extension WidgetConfiguration {
    public func configurationDisplayName(_ name: LocalizedStringKey) -> some WidgetConfiguration { self }
    public func description(_ description: LocalizedStringKey) -> some WidgetConfiguration { self }
    public func supportedFamilies(_ families: [WidgetFamily]) -> some WidgetConfiguration { self }
}
public struct StaticConfiguration<V: View>: WidgetConfiguration {
    public init<P: TimelineProvider>(
        kind: String, provider: P, @ViewBuilder content: @escaping (P.Entry) -> V
    ) {}
}
@MainActor @preconcurrency public protocol Widget {
    associatedtype Body: WidgetConfiguration
    var body: Body { get }
}
extension Widget { public static func main() {} }

public class WidgetCenter {
    public static let shared = WidgetCenter()
    public func reloadAllTimelines() {}
}
