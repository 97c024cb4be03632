import SwiftUI
import WidgetKit

struct Rows: View {
    let rows: [Glance.Row]

    var body: some View {
        ForEach(rows.indices, id: \.self) { index in
            Link(destination: rows[index].click.url) { RowView(row: rows[index]) }
        }
    }
}

struct RowView: View {
    let row: Glance.Row

    var body: some View {
        VStack(alignment: .leading, spacing: 0) {
            HStack(spacing: 4) {
                Text(verbatim: row.name)
                    .font(.system(size: 12, weight: .semibold))
                    .foregroundStyle(Color.primary)
                    .lineLimit(1)
                Spacer(minLength: 0)
                Stopwatch(row: row)
            }
            HStack(spacing: 5) {
                StateLabel(row: row).layoutPriority(1)
                Caption(text: row.detail)
            }
        }
    }
}

struct StateLabel: View {
    let row: Glance.Row

    var body: some View {
        Text(verbatim: "\(row.glyph) \(row.label)")
            .font(.system(size: 10, weight: .semibold))
            .lineLimit(1)
            .modifier(Tinted(tint: row.tint))
    }
}

/// Ticks without a reload. Such text takes all the width it is offered, hence the frame.
struct Stopwatch: View {
    let row: Glance.Row

    var body: some View {
        if let since = row.since {
            Text(since, style: .timer)
                .font(.system(size: 10, weight: row.needsYou ? .semibold : .regular).monospacedDigit())
                .multilineTextAlignment(.trailing)
                .lineLimit(1)
                .frame(width: 52, alignment: .trailing)
                .modifier(Tinted(tint: row.needsYou ? row.tint : .neutral))
        }
    }
}

struct MeterView: View {
    let meter: Glance.Meter

    var body: some View {
        HStack(spacing: 5) {
            Caption(text: meter.name).layoutPriority(1)
            GeometryReader { space in
                Capsule().opacity(0.2)
                Capsule().frame(width: space.size.width * CGFloat(min(meter.percent, 100)) / 100)
            }
            .frame(height: 4)
            .modifier(Tinted(tint: meter.tint))
            Caption(text: "\(meter.percent)%").layoutPriority(2)
        }
    }
}

struct ReadAt: View {
    let date: Date
    let hasProblem: Bool

    var body: some View {
        HStack(spacing: 3) {
            if hasProblem { Image(systemName: "exclamationmark.triangle.fill") }
            Text("as of \(Text(date, style: .time))").lineLimit(1)
        }
        .font(.system(size: 9))
        .foregroundStyle(.secondary)
    }
}

struct More: View {
    let count: Int

    var body: some View {
        if count > 0 { Caption(text: "and \(count) more") }
    }
}

struct Flag: View {
    let tint: Tint

    var body: some View {
        Image(systemName: "flag.fill").font(.system(size: 18)).modifier(Tinted(tint: tint)).widgetAccentable()
    }
}

struct Headline: View {
    let text: String

    var body: some View {
        Text(verbatim: text).font(.system(size: 20, weight: .bold)).lineLimit(1).minimumScaleFactor(0.6)
    }
}

struct Caption: View {
    let text: String

    var body: some View {
        Text(verbatim: text).font(.system(size: 10)).foregroundStyle(Color.secondary).lineLimit(1)
    }
}

struct Tinted: ViewModifier {
    let tint: Tint
    @Environment(\.colorScheme) var scheme

    func body(content: Content) -> some View {
        let rgb = tint.components(inDark: scheme == .dark)
        return content.foregroundStyle(Color(red: rgb.red, green: rgb.green, blue: rgb.blue))
    }
}
