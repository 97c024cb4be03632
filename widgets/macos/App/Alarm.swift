import AppKit

/// Calls back when the feed's folder changes or a set time comes. The feed is replaced by rename, so a
/// watch on the file itself would see one change only.
@MainActor
final class Alarm {
    private let folder: URL
    private let onRing: @MainActor () -> Void
    private var watch: DispatchSourceFileSystemObject?
    private let timer = DispatchSource.makeTimerSource(queue: .main)

    init(folder: URL, onRing: @escaping @MainActor () -> Void) {
        self.folder = folder
        self.onRing = onRing
        timer.setEventHandler { MainActor.assumeIsolated { onRing() } }
        timer.resume()
    }

    /// Opens the folder afresh, as it may have been removed and made again. False if it is not there.
    func watchFolder() -> Bool {
        watch?.cancel()
        let descriptor = open(folder.path, O_EVTONLY | O_CLOEXEC)
        guard descriptor >= 0 else { return false }
        let source = DispatchSource.makeFileSystemObjectSource(
            fileDescriptor: descriptor, eventMask: [.write, .delete, .rename], queue: .main)
        source.setEventHandler { [onRing] in MainActor.assumeIsolated { onRing() } }
        source.setCancelHandler { close(descriptor) }
        source.resume()
        watch = source
        return true
    }

    /// By the wall clock, which runs on during sleep.
    func ring(at date: Date) {
        timer.schedule(wallDeadline: .now() + date.timeIntervalSinceNow, leeway: .seconds(1))
    }
}
