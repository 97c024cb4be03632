import Foundation

/// Where burgee keeps what the widget reads. project.yml grants the extension `feedFolder` alone.
struct Places {
    var home: URL

    var feedFolder: URL { home.appendingPathComponent(".local/state/burgee/widget") }
    var feed: URL { feedFolder.appendingPathComponent("feed.json") }
    var binPath: URL { home.appendingPathComponent(".local/state/burgee/bin-path") }

    /// In the sandbox, Foundation's own calls give the container instead of the home folder.
    static var user: Places {
        let home = getpwuid(getuid()).map { String(cString: $0.pointee.pw_dir) }
        return Places(home: URL(fileURLWithPath: home ?? NSHomeDirectory()))
    }
}

/// What the widget says in place of sessions.
struct Notice: Equatable {
    var title: String
    var detail: String
    var lastHeard: Date?

    static let missing = Notice(title: "No feed yet", detail: "Run burgee install, then start an agent.")
    static let tooNew = Notice(title: "Widget too old", detail: "Build it again with install.sh.")
    static let damaged = Notice(title: "Cannot read the feed", detail: "It is not valid. Run burgee doctor.")
    static let refused = Notice(
        title: "Cannot read the feed", detail: "Access failed. Build the widget again with install.sh.")

    static func stale(since date: Date) -> Notice {
        Notice(title: "Not updating", detail: "The watcher stopped. Run burgee doctor.", lastHeard: date)
    }

    static func outdated(since date: Date) -> Notice {
        Notice(title: "Out of date", detail: "Click to refresh.", lastHeard: date)
    }
}

/// One look at the feed: either it can be believed, or there is a reason why not.
enum Reading {
    case feed(Feed)
    case notice(Notice)

    init(contentsOf file: URL, at now: Date) {
        do {
            self.init(data: try Data(contentsOf: file), at: now)
        } catch CocoaError.fileReadNoSuchFile {
            self = .notice(.missing)
        } catch {
            self = .notice(.refused)
        }
    }

    init(data: Data, at now: Date) {
        struct Version: Decodable { var schema: Int }
        let decoder = JSONDecoder()
        decoder.keyDecodingStrategy = .convertFromSnakeCase
        decoder.dateDecodingStrategy = .secondsSince1970
        if let version = try? decoder.decode(Version.self, from: data), version.schema > 1 {
            self = .notice(.tooNew)
        } else if let feed = try? decoder.decode(Feed.self, from: data) {
            self = feed.isStale(at: now) ? .notice(.stale(since: feed.generatedAt)) : .feed(feed)
        } else {
            self = .notice(.damaged)
        }
    }

    var feed: Feed? {
        if case .feed(let feed) = self { return feed }
        return nil
    }
}
