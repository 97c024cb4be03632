import SwiftUI
import WidgetKit

@main
struct BurgeeWidget: Widget {
    var body: some WidgetConfiguration {
        StaticConfiguration(kind: "sessions", provider: Provider()) { moment in
            MomentView(moment: moment)
        }
        .configurationDisplayName("Agents")
        .description("See which coding agent needs you.")
        .supportedFamilies([.systemSmall, .systemMedium, .systemLarge])
    }
}

extension Moment: TimelineEntry {}

struct Provider: TimelineProvider {
    func placeholder(in context: Context) -> Moment {
        .placeholder(at: Date())
    }

    func getSnapshot(in context: Context, completion: @escaping (Moment) -> Void) {
        completion(.snapshot(inGallery: context.isPreview, places: .user, at: Date()))
    }

    func getTimeline(in context: Context, completion: @escaping (Timeline<Moment>) -> Void) {
        let now = Date()
        let moments = Moment.timeline(for: Reading(contentsOf: Places.user.feed, at: now), at: now)
        completion(Timeline(entries: moments, policy: .after(now + Moment.fallbackReload)))
    }
}

struct MomentView: View {
    let moment: Moment
    @Environment(\.widgetFamily) var family

    var body: some View {
        content
            .frame(maxWidth: .infinity, maxHeight: .infinity, alignment: .topLeading)
            .containerBackground(.background, for: .widget)
    }

    @ViewBuilder private var content: some View {
        switch moment.reading {
        case .notice(let notice):
            NoticeView(notice: notice).widgetURL(Click.refresh.url)
        case .feed(let feed):
            let glance = Glance(feed, size: size, at: moment.date)
            layout(glance).widgetURL(glance.click.url)
        }
    }

    @ViewBuilder private func layout(_ glance: Glance) -> some View {
        switch size {
        case .small: SmallLayout(glance: glance, readAt: moment.readAt)
        case .medium: MediumLayout(glance: glance, readAt: moment.readAt)
        case .large: LargeLayout(glance: glance, readAt: moment.readAt)
        }
    }

    private var size: WidgetSize {
        switch family {
        case .systemSmall: return .small
        case .systemMedium: return .medium
        default: return .large
        }
    }
}
