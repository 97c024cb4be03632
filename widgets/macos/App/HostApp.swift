import AppKit
import ServiceManagement
import WidgetKit

/// Has no window and no Dock icon. Only a widget's own app may reload it, and its clicks arrive there.
@main
@MainActor
final class HostApp: NSObject, NSApplicationDelegate {
    private let places = Places.user
    private lazy var planner = ReloadPlanner(showing: read(at: Date()), at: Date())
    private lazy var alarm = Alarm(folder: places.feedFolder) { [weak self] in self?.check() }

    static func main() {
        let delegate = HostApp()
        NSApplication.shared.delegate = delegate
        withExtendedLifetime(delegate) { NSApplication.shared.run() }
    }

    func applicationDidFinishLaunching(_ notification: Notification) {
        // install.sh passes this, so a login item that the user has removed stays removed.
        if CommandLine.arguments.contains("--open-at-login") {
            do {
                try SMAppService.mainApp.register()
            } catch {
                let way = "Add it in System Settings, under Login Items."
                tell("Burgee cannot open at login", "\(error.localizedDescription) \(way)")
            }
        }
        refresh()
    }

    func applicationShouldHandleReopen(_ sender: NSApplication, hasVisibleWindows flag: Bool) -> Bool {
        refresh()
        return false
    }

    func application(_ application: NSApplication, open urls: [URL]) {
        guard let click = urls.first.flatMap({ Click(url: $0) }) else { return }
        refresh()
        let places = places
        Task {
            let remark = await Task.detached { click.jump(places: places) }.value
            switch remark {
            case .news(let text): tell("burgee", text)
            case .failure(let text): tell("Cannot jump to that session", text)
            case nil: break
            }
        }
    }

    private func refresh() {
        let now = Date()
        planner.reloaded(read(at: now), at: now)
        WidgetCenter.shared.reloadAllTimelines()
        check()
    }

    private func check() {
        // Watch first and read second, so that no write falls between the two.
        let watching = alarm.watchFolder()
        let now = Date()
        let (reload, next) = planner.decide(read(at: now), at: now)
        if reload { WidgetCenter.shared.reloadAllTimelines() }
        alarm.ring(at: watching ? next : min(next, now + 30))
    }

    private func read(at now: Date) -> Reading {
        Reading(contentsOf: places.feed, at: now)
    }

    private func tell(_ title: String, _ detail: String) {
        let alert = NSAlert()
        alert.messageText = title
        alert.informativeText = detail
        NSApplication.shared.activate()
        _ = alert.runModal()
    }
}
