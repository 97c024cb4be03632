import SwiftUI

/// Does anything need me?
struct SmallLayout: View {
    let glance: Glance
    let readAt: Date

    var body: some View {
        VStack(alignment: .leading, spacing: 2) {
            HStack {
                Flag(tint: glance.tint)
                Spacer(minLength: 0)
                ReadAt(date: readAt, hasProblem: glance.problem != nil)
            }
            Headline(text: glance.headline)
            Caption(text: glance.tally.joined(separator: " · "))
            Spacer(minLength: 0)
            if let row = glance.rows.first {
                Text(verbatim: row.name).font(.system(size: 12, weight: .semibold)).lineLimit(2)
                HStack(spacing: 4) {
                    StateLabel(row: row)
                    Spacer(minLength: 0)
                    Stopwatch(row: row)
                }
            }
        }
    }
}

struct MediumLayout: View {
    let glance: Glance
    let readAt: Date

    var body: some View {
        HStack(alignment: .top, spacing: 10) {
            VStack(alignment: .leading, spacing: 2) {
                Flag(tint: glance.tint)
                Headline(text: glance.headline)
                ForEach(glance.tally, id: \.self) { Caption(text: $0) }
                Spacer(minLength: 0)
                ReadAt(date: readAt, hasProblem: glance.problem != nil)
            }
            .frame(width: glance.rows.isEmpty ? nil : 88, alignment: .leading)
            VStack(alignment: .leading, spacing: 6) {
                Rows(rows: glance.rows)
                Spacer(minLength: 0)
                More(count: glance.more)
            }
        }
    }
}

struct LargeLayout: View {
    let glance: Glance
    let readAt: Date

    var body: some View {
        VStack(alignment: .leading, spacing: 5) {
            HStack(spacing: 8) {
                Flag(tint: glance.tint)
                VStack(alignment: .leading, spacing: 0) {
                    Headline(text: glance.headline)
                    Caption(text: glance.tally.joined(separator: " · "))
                }
                Spacer(minLength: 0)
                ReadAt(date: readAt, hasProblem: glance.problem != nil)
            }
            Rows(rows: glance.rows)
            More(count: glance.more)
            Spacer(minLength: 0)
            if let problem = glance.problem { Caption(text: problem) }
            if let today = glance.today { Caption(text: today) }
            LazyVGrid(columns: [GridItem(.flexible(), spacing: 14), GridItem(.flexible())], spacing: 4) {
                ForEach(glance.meters.indices, id: \.self) { MeterView(meter: glance.meters[$0]) }
            }
        }
    }
}

struct NoticeView: View {
    let notice: Notice

    var body: some View {
        VStack(alignment: .leading, spacing: 4) {
            Flag(tint: .neutral)
            Text(verbatim: notice.title).font(.system(size: 15, weight: .semibold))
            Text(verbatim: notice.detail).font(.system(size: 11)).foregroundStyle(.secondary)
            Spacer(minLength: 0)
            if let date = notice.lastHeard {
                Text("\(Text(date, style: .relative)) ago").font(.system(size: 10)).foregroundStyle(
                    .secondary)
            }
        }
    }
}
